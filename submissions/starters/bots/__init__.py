"""Each file here is a whole bot. The platform reads them as text and never imports them."""
