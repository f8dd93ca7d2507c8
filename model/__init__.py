"""Reading a .tflite file and predicting what a delegate does with it."""
