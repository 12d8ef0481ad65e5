tests = ['brute-force', 'clause', 'large', 'parameter', 'public', 'space']
