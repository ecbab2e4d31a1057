"""A lab's results as one file to send on. Each lab's module gives a `Report`, which `report_text` writes."""

REPORT_FORMATS = ("html", "markdown")
