"""Known mistakes, the checker, worksheets and marking."""
