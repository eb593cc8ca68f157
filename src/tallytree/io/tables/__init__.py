"""Tables of text cells, from delimited text, workbooks, Parquet, Feather, JSON Lines and data frames."""
