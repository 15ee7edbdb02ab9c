"""The manual, the terms and the privacy notice."""
