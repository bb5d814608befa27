"""Users' CSV and Parquet files, read as people save them or refused with the row and the cause."""
