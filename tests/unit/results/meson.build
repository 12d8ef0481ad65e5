tests = ['pareto', 'store', 'store-file', 'store-sharing', 'table', 'winner']
