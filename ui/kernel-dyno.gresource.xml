<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/kdyno/KernelDyno">
    <file>banner.ui</file>
    <file>device-chooser.ui</file>
    <file>editor.ui</file>
    <file>find-bar.ui</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file>languages/kd-cuda.lang</file>
    <file>languages/ptx.lang</file>
    <file>setup-pane.ui</file>
    <file>source-page.ui</file>
    <file>style.css</file>
    <file>table-row.ui</file>
    <file>table.ui</file>
    <file>target-editor.ui</file>
    <file>welcome.ui</file>
    <file>window.ui</file>
    <file alias="icons/scalable/apps/io.github.kdyno.KernelDyno.svg">io.github.kdyno.KernelDyno.svg</file>
  </gresource>
</gresources>
