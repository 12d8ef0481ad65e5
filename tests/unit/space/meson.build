tests = ['brute-force', 'clause', 'large', 'list', 'parameter', 'public', 'space']
