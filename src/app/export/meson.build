app_sources += files('actions.c', 'dialog.c', 'order.c')
