"""Result files: CSV and JSON tables, HTML reports and their figures."""
