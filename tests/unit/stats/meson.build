tests = ['race', 'sampler', 'summary']
