"""What old programs use of NumPy, SciPy and other libraries, and those libraries have since removed."""
