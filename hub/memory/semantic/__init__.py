"""Search by meaning, the extra `semantic`. Only `model` and `store` import its packages, and only when used."""
