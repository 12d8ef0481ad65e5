tests = ['brute-force', 'clause', 'large', 'list', 'parameter', 'space']
