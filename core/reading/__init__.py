"""From files to tables: source, text, `Sheet` of cells, `Table`."""
