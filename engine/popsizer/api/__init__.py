"""The public Python calls. Import them from `popsizer` itself."""
