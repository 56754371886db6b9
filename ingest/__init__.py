"""Bytes in: uploads, blobs, manifests, the catalog and derivation jobs. Not a public API."""
