foreach name : ['finals']
  executable('bench-' + name, name + '.c', dependencies: engine)
endforeach
