tests = ['channel', 'element', 'message', 'record']
test_dependencies = [core]
