tests = ['channel', 'element', 'message', 'npy', 'record']
test_dependencies = [core]
