if get_option('window')
  tests = ['chart', 'picker', 'results-model', 'scale', 'sorting', 'ticks']
  test_dependencies = [app]
endif
