"""The implementation of `Gate`. An ordinary call loads only `calls`."""
