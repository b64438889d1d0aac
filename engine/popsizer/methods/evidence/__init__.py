"""What any method's runs prove about n*, and the forecast of the next run."""
