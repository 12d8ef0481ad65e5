tests = ['store', 'store-file', 'store-sharing', 'table', 'winner']
