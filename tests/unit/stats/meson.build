tests = ['race', 'rank', 'sampler', 'summary']
