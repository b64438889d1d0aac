"""What a study's runs show."""
