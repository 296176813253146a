# It fits one H100.
model: mistralai/Ministral-8B-Instruct-2410
