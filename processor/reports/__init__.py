"""From a recorded week to what each reader may see, in words and pages."""
