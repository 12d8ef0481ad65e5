app_sources += []
