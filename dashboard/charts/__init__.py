"""Data to Plotly figures. Nothing here knows Streamlit."""
