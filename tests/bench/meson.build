foreach name : ['finals', 'search', 'space']
  executable('bench-' + name, name + '.c', dependencies: engine)
endforeach
