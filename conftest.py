import os

# Tests run side by side, and idle threads that wait for the next small matrix would slow the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
