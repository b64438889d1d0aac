"""Studies: several GAs on several problems, sized, compared and reported."""
