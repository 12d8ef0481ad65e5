<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/kdyno/KernelDyno/results">
    <file>filter-bar.ui</file>
    <file>results-pane.ui</file>
    <file>results-table.ui</file>
    <file>results.css</file>
    <file>row-details.ui</file>
    <file>sizes-bar.ui</file>
    <file>summary-strip.ui</file>
  </gresource>
</gresources>
