"""What the tests share. A test file imports from here, and never from another test file."""
