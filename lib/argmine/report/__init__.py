"""What people look at: figures, tables, diagrams and pages."""
