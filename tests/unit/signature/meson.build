tests = ['signature']
