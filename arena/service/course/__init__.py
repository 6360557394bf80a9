"""What course sites and spreadsheets hand over: rosters, sheets of marks and downloads of submissions."""
