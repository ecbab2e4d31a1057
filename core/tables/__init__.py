"""From files to typed columns: source, text, `Sheet` of cells, `Table`."""
