tests = ['sampler', 'summary']
