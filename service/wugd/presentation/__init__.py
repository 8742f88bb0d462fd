"""Results for people: tables, pictures and reports."""
