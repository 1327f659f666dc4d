"""From a file as people save it to the arrays that the library takes."""
