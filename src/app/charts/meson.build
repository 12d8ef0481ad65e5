app_sources += files('chart-view.c', 'chart.c', 'dots.c', 'layer.c', 'picker.c', 'picture.c', 'scale.c', 'style.c',
  'ticks.c')
