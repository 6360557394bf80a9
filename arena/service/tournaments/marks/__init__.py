"""Works out marks: each entry's from its results, and each student's from their entry and the staff's decisions."""
