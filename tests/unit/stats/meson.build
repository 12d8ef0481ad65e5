tests = ['race', 'rank', 'regression', 'sampler', 'summary']
