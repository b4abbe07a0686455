"""The Parquet formats of tables and proofs, with no solving in them."""
