if get_option('window')
  tests = ['chart', 'picker', 'results-model', 'scale', 'sorting', 'ticks']
  tests += ['document', 'notation']
  test_dependencies = [app]
endif
