"""The result files of `refine_mechanism`: tables, figures and the report."""
