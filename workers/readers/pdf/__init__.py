"""PDFs: the text layer where it can be trusted, and OCR for the rest."""
