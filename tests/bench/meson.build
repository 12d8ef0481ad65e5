foreach name : ['finals', 'search', 'space']
  executable('bench-' + name, name + '.c', dependencies: engine)
endforeach
if get_option('window')
  executable('bench-window', 'window.c', dependencies: app)
endif
