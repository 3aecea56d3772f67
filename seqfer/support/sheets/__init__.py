"""Tables that people open and save in a spreadsheet."""
