"""This machine: its folders, its files and the data that ships with the program."""
