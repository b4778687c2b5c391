"""What the stages hand to one another: the table, the plan, the constraints and the four matrices."""
