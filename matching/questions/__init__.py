"""What reviewers are asked about the results: findings, their groups and their cautions."""
