pass_rate: 86%
verdict: pass
failures: [t00, t05, t10, t15, t20, t25]
dismissed: [t35, t40, t45]
